from analyzer.cli import options


def command(
    sources: options.Sources,
    scores: options.Scores = None,
    turns: options.Turns = None,
    marks: options.Marks = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    layout: options.Layout = None,
    deceivers: options.Deceivers = None,
    window: options.Window = None,
    fps: options.Fps = None,
    tracker: options.Tracker = None,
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

    from analyzer.cli.summary import print_summary
    from analyzer.outputs import scores_file
    from analyzer.replay import offline
    from analyzer.replay.sources import open_source
    from analyzer.scoring.load import load_model

    scorer = load_model(model)
    source = open_source(
        sources,
        id=meeting_id,
        turns=turns,
        marks=marks,
        layout=layout,
        deceivers=deceivers,
        window_s=window,
        fps=fps,
        tracker=tracker,
    )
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
