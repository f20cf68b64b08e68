import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { AMONG_MANIFESTS, remedy } from '../shared/manifests/remedy.ts'
import { partsOf } from '../shared/parts.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const ADVICE =
  'Restore what belongs there, or mount the disk that holds it. If the path or the type is wrong, correct the manifest.'

export default defineCheck({
  id: 'manifest-volume',
  finds: 'a hostPath volume of a static pod that cannot be mounted, or that leads to the wrong folder',
  ...AMONG_MANIFESTS,
  explains: [
    {
      sample: 'MountVolume.SetUp failed for volume "audit": hostPath type check failed',
      pattern: /hostPath type check failed/i,
      cause: 'the path is missing on the host, or is not of the type that the manifest gives',
    },
  ],
  repairs: sharedRepairs('fix-manifest'),
  needs: ['podFaults'],
  evaluate: ({ host, podFaults = [] }) =>
    podFaults.flatMap(({ name, path, volumes }) =>
      volumes.map(({ volume, problem, cure }): Draft => ({
        subject: `${name} ${volume}`,
        severity: 'error',
        message: `${name} cannot use its volume ${volume}`,
        evidence: [`in ${path}, it ${problem}`],
        ...remedy(host, cure, ADVICE),
        breaks: [...partsOf(name), volume],
      })),
    ),
})
