# mediamtx for phones and tablets: WebRTC in from a browser, RTSP out to a worker.
rtspAddress: :8554
rtspTransports: [tcp]
rtmp: false
hls: false
srt: false

# A browser gives its camera only to a page that came over HTTPS.
webrtcAddress: :8889
webrtcLocalUDPAddress: :8189
webrtcIPsFromInterfaces: false
webrtcEncryption: true
webrtcServerCert: certificates/server.crt
webrtcServerKey: certificates/server.key

authInternalUsers:
  - user: phone
    pass: "" # from MTX_AUTHINTERNALUSERS_0_PASS
    permissions:
      - action: publish
      - action: read

paths:
  all_others:
    overridePublisher: true # a phone that lost its network may join again at once
