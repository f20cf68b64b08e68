import type { Action } from '#controller/run/executor/action.ts'
import { pause } from '../../../builtin/keep-trying.ts'
import * as specs from './spec.ts'

/** An API server needs a moment after its etcd has restarted. */
const PATIENCE_MS = 30_000

export const kubeadmConfigEtcdQuota: Action<typeof specs.kubeadmConfigEtcdQuota> = async (args, context) => {
  const deadline = Date.now() + PATIENCE_MS
  for (;;) {
    const reply = await context.call(specs.kubeadmConfigEtcdQuota, args, { cluster: true })
    const { error } = reply
    if (error?.code !== 'api-unreachable' && error?.code !== 'api-error') return reply
    if (context.check || Date.now() >= deadline) {
      const warning = `kubeadm-config may lack the new quota, which \`kubeadm upgrade\` would then take away. Run this again when the API works: ${error.message}`
      return { result: { changed: false }, warnings: [warning] }
    }
    context.progress('waiting for the API', deadline)
    await pause(2, context)
  }
}
