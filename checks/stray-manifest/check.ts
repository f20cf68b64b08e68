import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { POD_HASH } from '../shared/errors.ts'

export default defineCheck({
  id: 'stray-manifest',
  finds: 'a backup among the static pod manifests, which kubelet loads as a pod whatever its ending',
  explains: [{ ...POD_HASH, rank: 1, cause: 'kubelet runs a backup of the manifest' }],
  repairs: { 'quarantine-stray-manifests': { fixOrder: 10 } },
  needs: ['manifests'],
  evaluate: ({ host, manifests = [] }) =>
    manifests.flatMap(({ path, pod, original }): Draft | [] => {
      if (original) {
        return {
          subject: path,
          severity: 'error',
          message: `Two manifests define ${pod}, and kubelet may run either`,
          evidence: [`${path} is loaded beside ${original}`],
          symptoms: ['edits to the manifest do nothing', '`kubeadm upgrade` times out waiting for the new pod'],
          repair: { playbook: 'quarantine-stray-manifests', hosts: [host] },
          breaks: [pod],
        }
      }
      if (/\.(?:ya?ml|json|manifest)$|\/[^./]+$/.test(path)) return []
      return {
        subject: path,
        severity: 'warning',
        message: `kubelet runs ${pod} from what looks like a backup`,
        evidence: [`${path} is the only manifest of that pod`],
        advice: 'Give the file its usual name if the pod is wanted, or else move it out of that folder.',
      }
    }),
})
