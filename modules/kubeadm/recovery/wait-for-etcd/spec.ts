import { defaulted, defineSpec, flag, integer } from '#protocol/spec.ts'

export const waitForEtcd = defineSpec({
  name: 'wait_for_etcd',
  about:
    "Waits until the host's etcd member takes part in a quorum. Unlike etcd_quorum, it passes while an alarm is raised.",
  args: {
    api: defaulted(flag, false, "Also wait until the host's API server is ready, and can read Secrets."),
    timeout: defaulted(integer, 300, 'Seconds to wait for each.'),
  },
  guard: () => ({}),
})
