frontend.enableServerVersionCheck:
  - value: false
# At the default of 20 reads a second, every activity waits about 100 ms for its turn.
history.transferProcessorMaxPollRPS:
  - value: 1000
system.enableActivityEagerExecution:
  - value: true
# Without this, the attributes that namespace.sh registers would stay unknown for up to a minute.
system.forceSearchAttributesCacheRefreshOnRead:
  - value: true
