import type { Check, Draft } from '../check.ts'

export const strayManifest: Check = {
  finds: 'a backup among the static pod manifests, which kubelet loads as a pod whatever its ending',
  repairs: ['quarantine-stray-manifests'],
  needs: ['manifests'],
  judge: ({ host, manifests = [] }) =>
    manifests.flatMap(({ path, pod, original }): Draft | [] => {
      if (original) {
        return {
          subject: path,
          severity: 'error',
          message: `Two manifests define ${pod}, and kubelet may run either`,
          evidence: [`${path} is loaded beside ${original}`],
          symptoms: ['edits to the manifest do nothing', '`kubeadm upgrade` waits in vain for the new pod'],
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
}
