import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { foreignCaFile } from '../shared/pki/foreign-trust.ts'
import { fixPki, partsLacking } from '../shared/pki/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'pki-missing',
  finds: "a certificate, key or kubeconfig of kubeadm's or of kubelet that is missing or empty, or does not parse",
  after: ['stale-address', 'ca-missing'],
  before: ['pki-mismatch'],
  explains: [
    { ...API_REFUSED, cause: 'a certificate or key of the API server or etcd is lost' },
    {
      sample: 'open /etc/kubernetes/pki/apiserver.crt: no such file or directory',
      pattern:
        /(?:\.crt|\.key|\.conf|current\.pem): no such file|failed to find any PEM data|no configuration has been provided|unable to load bootstrap kubeconfig/i,
      cause: 'the file was deleted, or a full disk or a power cut has left it empty',
    },
  ],
  repairs: sharedRepairs('fix-pki'),
  needs: ['credentials'],
  uses: ['pki', 'cluster'],
  evaluate: (node, facts) =>
    (node.credentials ?? []).flatMap((fault): Draft | [] => {
      const { name, kind, path, problem, isMisfit, users, obstacle } = fault
      if (kind === 'shared' || isMisfit) return []
      const what = kind === 'leaf' ? `The certificate or key of ${name}` : `The kubeconfig ${name}`
      const advice = adviceOn(obstacle, foreignCaFile(node, facts))
      return {
        subject: path,
        severity: users.length > 0 || name === 'admin.conf' ? 'error' : 'warning',
        message: `${what} cannot be loaded`,
        evidence: [problem, ...(users.length > 0 ? [`${users.join(' and ')} cannot start without it`] : [])],
        ...(advice ? { advice } : { repair: fixPki(node.host) }),
        breaks: partsLacking(fault),
      }
    }),
})

function adviceOn(obstacle: string | undefined, foreignCa: string | undefined): string | undefined {
  if (obstacle)
    return `It cannot be made again here: ${obstacle}. Restore it from a backup, or have its CA issue a new one.`
  return foreignCa && `${foreignCa} is not the cluster's CA. Restore that first, and then run fix-pki.`
}
