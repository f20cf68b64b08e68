import { defineCheck, PART, plainWord, type Draft } from '#controller/doctor/check.ts'
import { EXPIRED, POD_HASH, UNKNOWN_AUTHORITY } from '../shared/errors.ts'

export default defineCheck({
  id: 'pending-restart',
  finds:
    'a component of the control plane, or kubelet, whose process or served certificate differs from its files, and a static pod such as kube-vip that is older than a credential which it mounts',
  after: ['kernel-pending'],
  explains: [
    { ...EXPIRED, rank: 2, cause: 'it was renewed, but the process still has the old one' },
    { ...UNKNOWN_AUTHORITY, rank: 2, cause: 'a process still has the old files' },
    { ...POD_HASH, rank: 2, cause: 'the process differs from its manifest' },
  ],
  repairs: { 'restart-control-plane': { fixOrder: 60 } },
  needs: ['pods', 'kubeletChanges'],
  uses: ['api', 'stalePods'],
  evaluate({ host, pods = [], stalePods = {}, kubeletChanges = [], api }) {
    const drafts: Draft[] = []
    const outdated = pods.filter(({ running, difference }) => running && difference)
    const names = outdated.map(({ name }) => name)
    if (outdated.length > 0) {
      const components = names.map((name) => plainWord(name).replace('kube-', '')).join(',')
      drafts.push({
        subject: 'control plane',
        pendingRestart: 'static-pod',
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
        pendingRestart: 'static-pod',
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
        pendingRestart: 'kubelet',
        severity: 'warning',
        message: 'kubelet has not been restarted since its files changed',
        evidence: kubeletChanges.map((change) => `it ${change}`),
        exec: { module: 'systemd', args: 'name=kubelet state=restarted daemon_reload=true' },
        follows: [PART.kubelet],
      })
    }
    return drafts
  },
})
