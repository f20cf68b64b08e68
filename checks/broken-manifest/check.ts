import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { AMONG_MANIFESTS, partsWithout, remedy } from '../shared/manifests/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'broken-manifest',
  finds: 'a static pod manifest that does not parse or is no valid pod, with the line and the column',
  ...AMONG_MANIFESTS,
  explains: [
    { ...API_REFUSED, cause: 'the manifest of the API server or of etcd does not parse' },
    {
      sample: "Could not process manifest file: couldn't parse as pod",
      pattern: /Could not process manifest file|couldn't parse as pod|Unable to process watch event/i,
      cause: 'an edit has left the manifest invalid',
    },
  ],
  repairs: sharedRepairs('fix-manifest'),
  needs: ['lostManifests'],
  onAnyHost: true,
  uses: ['podFaults'],
  evaluate({ host, name: node, lostManifests = [], podFaults = [] }) {
    const draft = (name: string, path: string, evidence: string): Draft => ({
      subject: path,
      severity: 'error',
      message: `The manifest of ${name} is not a valid pod`,
      evidence: [evidence],
      breaks: partsWithout(name, node),
    })
    return [
      ...lostManifests.flatMap(({ name, path, damage, obstacle }) =>
        damage ? { ...draft(name, path, damage), ...remedy(host, !obstacle, obstacle!) } : [],
      ),
      ...podFaults.flatMap(({ name, path, holdup: { refusal } }) =>
        refusal ? { ...draft(name, path, `kubelet says of ${path}: ${refusal}`), advice: 'Correct that field.' } : [],
      ),
    ]
  },
})
