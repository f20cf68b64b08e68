import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const finishEtcdRecovery = defineSpec({
  name: 'finish_etcd_recovery',
  about: 'Records on the host that a recovery is over, so that the next run does not take it up again.',
  args: { replaced: defaulted(flag, false, "Record only that the host's member is a replacement.") },
})
