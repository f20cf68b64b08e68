import { defaulted, defineSpec, flag, signature } from '#protocol/spec.ts'

export const checkEndpoint = defineSpec({
  name: 'check_endpoint',
  about: 'Fails if this control plane or balancer is the only way to the API, for the cluster or for any one host.',
  args: { allow_downtime: defaulted(flag, false, 'Only warn.') },
  guard: () => ({ before: true }),
  agent: signature<Others, { addresses?: string[] }>(),
})

interface Others {
  /** Where the host's own files leave a doubt, give its `addresses` and decide nothing yet. */
  ask?: boolean
  /** What the other hosts said of those addresses. */
  dependents?: string[]
  independents?: string[]
}
