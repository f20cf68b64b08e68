import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const finishReset = defineSpec({
  name: 'finish_reset',
  about: 'Records that the reset is over, so that another run leaves the node alone, and deletes the saved keys.',
  args: { keep_keys: defaulted(flag, false, 'Keep the keys, without which a copy of etcd restores no cluster.') },
})
