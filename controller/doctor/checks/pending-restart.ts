import { PART, plainWord, type Check, type Draft } from '../check.ts'

export const pendingRestart: Check = {
  finds:
    'a component of the control plane, or kubelet, whose process or served certificate differs from its files, and a static pod such as kube-vip that is older than a credential which it mounts',
  repairs: ['restart-control-plane'],
  needs: ['pods', 'kubeletChanges'],
  uses: ['api', 'stalePods'],
  judge({ host, pods = [], stalePods = {}, kubeletChanges = [], api }) {
    const drafts: Draft[] = []
    const outdated = pods.filter(({ running, difference }) => running && difference)
    const names = outdated.map(({ name }) => name)
    if (outdated.length > 0) {
      const components = names.map((name) => plainWord(name).replace('kube-', '')).join(',')
      drafts.push({
        subject: 'control plane',
        // With the API failing, this may well be why.
        severity: api && api.health !== true ? 'error' : 'warning',
        message: 'The control plane runs with other settings than its files have',
        evidence: outdated.map(({ name, difference }) => `${name} ${difference}`),
        symptoms: ['a renewal or an edit has had no effect'],
        repair: { playbook: 'restart-control-plane', vars: { components }, hosts: [host] },
        breaks: names,
        // A restart would only load the faulty files.
        follows: [...names, PART.kubelet],
      })
    }
    for (const [name, difference] of Object.entries(stalePods)) {
      drafts.push({
        subject: name,
        severity: 'warning',
        message: `${name} still has a credential that has been replaced`,
        evidence: [`it ${difference}`],
        symptoms: ['it fails on the day that the old certificate expires'],
        exec: { module: 'static_pods', args: `components=${plainWord(name)}` },
      })
    }
    if (kubeletChanges.length > 0) {
      drafts.push({
        subject: 'kubelet',
        severity: 'warning',
        message: 'kubelet has not been restarted since its files changed',
        evidence: kubeletChanges.map((change) => `it ${change}`),
        exec: { module: 'systemd', args: 'name=kubelet state=restarted daemon_reload=true' },
        follows: [PART.kubelet],
      })
    }
    return drafts
  },
}
