import { answered } from '#agent/clients/kube-api.ts'
import { readAdminBinding } from '#agent/kubeadm/admin-binding.ts'
import { messageOf } from '#lib/errors.ts'
import { defineCollector } from '../collector.ts'

/** Present only where the API knows admin.conf's user, and lets it do nothing. */
export const adminRefusal = defineCollector({ on: ['control-plane'] }, async ({ host, apiProbe, nodes }) => {
  // An API server that is starting refuses everyone, until it has read the bindings.
  if ((await apiProbe()).health !== true) return undefined
  const error: unknown = await nodes().catch((thrown: unknown) => thrown)
  if (!answered(403)(error)) return undefined
  return { answer: messageOf(error), binding: await readAdminBinding(host).catch(() => 'unseen' as const) }
})
