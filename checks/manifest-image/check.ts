import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { AMONG_MANIFESTS } from '../shared/manifests/remedy.ts'
import { partsOf } from '../shared/parts.ts'

export default defineCheck({
  id: 'manifest-image',
  finds: 'the image of a static pod that the host lacks and cannot pull',
  ...AMONG_MANIFESTS,
  explains: [
    {
      sample: 'ErrImagePull: failed to pull and unpack image "registry.k8s.io/kube-apiserver:v1.34.9"',
      pattern: /ErrImage(?:Never)?Pull|ImagePullBackOff|InvalidImageName/,
      cause: "a manifest's image is mistyped, or is not on the host while the registry is out of reach",
    },
  ],
  needs: ['podFaults'],
  evaluate: ({ podFaults = [] }) =>
    podFaults.flatMap(({ name, path, holdup: { image } }): Draft | [] => {
      if (!image) return []
      return {
        subject: name,
        severity: 'error',
        message: `The image of ${name} is not on the host, and cannot be pulled`,
        evidence: [`kubelet says: ${image}`],
        advice: `If the image in ${path} is mistyped, correct it. Otherwise let the host reach the registry, or export the image on another host and import it here.`,
        breaks: partsOf(name),
        follows: [PART.runtime, PART.pods],
      }
    }),
})
