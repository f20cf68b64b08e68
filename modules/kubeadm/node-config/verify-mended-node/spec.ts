import { defaulted, defineSpec, flag, integer, signature } from '#protocol/spec.ts'

export const verifyMendedNode = defineSpec({
  name: 'verify_mended_node',
  about:
    "Waits for the control plane's pods, and until the node is Ready. What another fault keeps it from verifying, such " +
    'as an API that is down, it lists as not verified. A rollback does not repeat it, since that brings the fault back.',
  args: {
    sandbox: defaulted(flag, false, 'First have containerd start an empty sandbox, and remove it.'),
    timeout: defaulted(integer, 120, 'Seconds to wait for each.'),
  },
  agent: signature<{}, { node?: string; failing?: string[] }>(),
})
