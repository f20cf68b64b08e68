import { set } from '../../test/support/sample-facts.ts'
import { memberOf } from '../../test/support/sample-layout-facts.ts'

export const cases = {
  'a newer kernel': [
    ({ cp2 }) => (cp2.kernel.newest = '6.2'),
    'warning kernel-pending cp2 run reboot-for-kernel --limit cp2',
  ],
  'that the boot loader passes over': [
    ({ w1 }) => set(w1.kernel, { newest: '6.2', boots: '6.1' }),
    'warning kernel-pending w1',
  ],
  'Cilium without cgroup namespaces': [
    ({ w1, cp1 }) => (cp1.cluster.cnis.push('cilium'), set(w1.kernel, { newest: '6.2', cgroupNamespaces: false })),
    'error kernel-pending w1 run reboot-for-kernel --limit w1',
  ],
}

export const layoutCases = {
  'it is no voter, so two of the three are needed': [
    'apart',
    (hosts) => (
      (memberOf(hosts, 'etcd3').learner = true),
      delete hosts.e3,
      (hosts.e2.kernel = { running: '6.1', newest: '6.2' })
    ),
    'error e1: The etcd member etcd3 is still a learner → run replace-etcd-member -e remove_members=10',
    'warning e2: A newer kernel waits for a reboot → run reboot-for-kernel --limit e2 -e allow_downtime=true',
  ],
}
