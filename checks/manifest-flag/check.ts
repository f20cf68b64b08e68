import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { describeCure } from '#protocol/manifest-cure.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { AMONG_MANIFESTS, remedy } from '../shared/manifests/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const BOTH = 'in the manifest, and in the ConfigMap kubeadm-config if it is there too'

export default defineCheck({
  id: 'manifest-flag',
  finds: "a flag, a flag's value, a feature gate or an admission plugin that a component of the control plane rejects",
  ...AMONG_MANIFESTS,
  explains: [
    { ...API_REFUSED, cause: 'the API server or etcd rejects a flag' },
    {
      sample: 'Error: unknown flag: --insecure-port',
      pattern:
        /unknown flag|flag provided but not defined|unrecognized feature gate|feature is locked|plugin .* is unknown/i,
      cause: 'it is mistyped in a manifest, or this version no longer has it',
    },
  ],
  repairs: sharedRepairs('fix-manifest'),
  needs: ['podFaults'],
  evaluate: ({ host, podFaults = [] }) =>
    podFaults.flatMap(({ name: pod, path, rejections }) =>
      rejections.map(({ kind, name, said, cure }): Draft => {
        const what = { flag: `the flag --${name}`, value: `the value of --${name}` }[kind as string]
        const advice =
          kind === 'value'
            ? `Correct the value ${BOTH}.`
            : `Without that flag, ${pod} may start with less protection or other data. Find its name in this version, and correct it ${BOTH}.`
        return {
          subject: `${pod} ${name}`,
          severity: 'error',
          message: `${pod} rejects ${what ?? `the ${kind} ${name}`}`,
          evidence: [
            `its log says: ${said}`,
            `${path} has it${cure ? `, and the cure is to ${describeCure(cure)}` : ''}`,
          ],
          ...remedy(host, cure, advice),
          breaks: [pod],
        }
      }),
    ),
})
