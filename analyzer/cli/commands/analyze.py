from analyzer.cli import options


def command(
    sources: options.Sources,
    given: options.SourceOptions,
    scores: options.Scores = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    two_pass: options.TwoPass = False,
) -> None:
    """Score a recording as fast as possible, with no broker.

    \b
    Examples:
      meeting-analyzer analyze a.mp4 b.mp4 c.mp4 d.mp4 --scores scores.jsonl
      meeting-analyzer analyze meeting.toml --two-pass --scores scores.jsonl
      meeting-analyzer analyze network7.csv.gz --turns turns.rttm
    """
    from contextlib import closing

    from analyzer.analysis import offline
    from analyzer.cli.summary import print_summary
    from analyzer.common.outputs import scores_file
    from analyzer.evidence.load import load_model

    scorer = load_model(model)
    source = given.open(sources, id=meeting_id, limit_s=seconds, progress=True)
    results = offline.frames(
        source,
        scorer,
        limit_s=seconds,
        two_pass=two_pass,
        watch=lambda batches: offline.tracked(batches, source, seconds),
    )
    frame = None
    with scores_file(scores, source.files) as file, closing(results):
        for _, frame in results:
            if file:
                file.write(frame)
    if frame:
        print_summary(frame, source.roster)
