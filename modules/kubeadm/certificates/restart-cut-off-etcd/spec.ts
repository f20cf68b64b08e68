import { defineSpec } from '#protocol/spec.ts'

export const restartCutOffEtcd = defineSpec({
  name: 'restart_cut_off_etcd',
  about:
    "Restarts the host's etcd member if it accepts no client and is older than its certificates, as after its CA has " +
    'expired. It waits for no quorum, since there can be none until most members have been restarted.',
  args: {},
})
