import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { AMONG_MANIFESTS, remedy } from '../shared/manifests/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'manifest-file',
  finds: 'a file that a flag of the control plane names, and that is missing or not mounted into the pod',
  ...AMONG_MANIFESTS,
  explains: [
    { ...API_REFUSED, cause: 'the API server cannot open a file that one of its flags names' },
    {
      sample: 'loading audit policy file: failed to read file path',
      pattern:
        /loading audit policy file|encryption provider configuration file|open \/etc\/kubernetes\/.*no such file/i,
      cause: 'the file is missing, or no volume brings it into the pod',
    },
  ],
  repairs: sharedRepairs('fix-manifest'),
  needs: ['podFaults'],
  evaluate: ({ host, podFaults = [] }) =>
    podFaults.flatMap(({ name, path: manifest, files }) =>
      files.map(({ flag, path, problem, cure }): Draft => ({
        subject: `${name} ${flag}`,
        severity: 'error',
        message: `The file of ${name}'s --${flag} ${problem}`,
        evidence: [
          problem === 'is not mounted'
            ? `${path} is on the host, but no hostPath volume of ${manifest} holds it`
            : `${manifest} names ${path}, which ${problem}`,
          ...(cure?.kind === 'value' ? [`kubeadm gives that flag ${cure.to}, which is there`] : []),
        ],
        ...remedy(host, cure, adviceOn(flag, problem)),
        breaks: [name],
      })),
    ),
})

function adviceOn(flag: string, problem: string): string {
  if (problem === 'is not mounted') return 'Give the volume that is mounted there a hostPath.'
  const restore = 'Restore the file from another control plane or a backup, or correct the path.'
  return flag.includes('encryption')
    ? `${restore} Neither remove the flag nor make a new key: the Secrets in etcd can be read only with the old one.`
    : `${restore} Remove the flag only if the cluster can do without what it turns on.`
}
