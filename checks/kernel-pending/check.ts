import { defineCheck, isNode, PART, type Draft } from '#controller/doctor/check.ts'

/** With fewer control planes, or fewer voters of etcd, the API is down while one reboots. */
const FEWEST_TO_SPARE_ONE = 3

export default defineCheck({
  id: 'kernel-pending',
  finds: 'a newer kernel that is installed but not running, and one without the cgroup namespaces that Cilium needs',
  after: ['node-prereqs'],
  explains: [
    {
      sample: 'nsenter: cannot open /hostproc/1/ns/cgroup: No such file or directory',
      pattern: /\/ns\/cgroup/,
      cause: 'the running kernel is too old for Cilium',
    },
  ],
  repairs: { 'reboot-for-kernel': 'manual' },
  needs: ['kernel'],
  uses: ['cni', 'cluster', 'etcd'],
  evaluate({ host, role, kernel, cni, etcd }, { nodes, planes, cluster }): Draft[] {
    if (!kernel) return []
    const { running, newest, boots = newest, cgroupNamespaces } = kernel
    const hasCilium = cluster?.cnis.includes('cilium') || cni?.files.some((file) => file.cni === 'cilium')
    const failsCilium = hasCilium && !cgroupNamespaces
    if (!newest && !failsCilium) return []

    // Only with the whole cluster in view is it known that the downtime cannot be avoided.
    const isWhole = cluster?.nodes.length === nodes.filter(isNode).length
    const voters = (etcd?.members ?? []).filter(({ learner }) => !learner)
    const stopsEtcd = voters.length < FEWEST_TO_SPARE_ONE && voters.some(({ id }) => id === etcd?.status?.memberId)
    const stopsApi = stopsEtcd || (role === 'control-plane' && planes.length < FEWEST_TO_SPARE_ONE && isWhole)
    const reboot = { playbook: 'reboot-for-kernel', hosts: [host] }
    const remedy = !newest
      ? { advice: 'Install a kernel of 4.6 or later, then run reboot-for-kernel.' }
      : boots !== newest
        ? { advice: `The boot loader would start ${boots}. Make ${newest} its default, then run reboot-for-kernel.` }
        : stopsApi
          ? {
              repair: { ...reboot, vars: { allow_downtime: 'true' } },
              advice: 'The API is down while this host reboots.',
            }
          : { repair: reboot }
    const draft = { subject: 'kernel', ...remedy }
    const versions = `${running} runs${newest ? `, and ${newest} is installed` : ''}`
    if (!failsCilium)
      return [{ ...draft, severity: 'warning', message: 'A newer kernel waits for a reboot', evidence: [versions] }]
    return [
      {
        ...draft,
        severity: 'error',
        message: 'The running kernel lacks the cgroup namespaces that Cilium needs',
        evidence: ['/proc/1/ns/cgroup is missing', versions],
        symptoms: ['Cilium\'s mount-cgroup fails with "nsenter: cannot open /hostproc/1/ns/cgroup"'],
        breaks: [PART.readiness],
      },
    ]
  },
})
