import { defineCheck, PART, type Draft } from '#controller/doctor/check.ts'
import { API_REFUSED } from '../shared/errors.ts'
import { AMONG_MANIFESTS, partsWithout, remedy } from '../shared/manifests/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

export default defineCheck({
  id: 'missing-manifest',
  finds: 'a manifest of the control plane that is deleted, empty, or overwritten with that of another pod',
  ...AMONG_MANIFESTS,
  explains: [{ ...API_REFUSED, cause: 'the manifest of the API server or of etcd is gone' }],
  repairs: sharedRepairs('fix-manifest'),
  needs: ['lostManifests'],
  onAnyHost: true,
  evaluate: ({ host, name: node, lostManifests = [] }) =>
    lostManifests.flatMap(({ name, path, absence, elsewhere, obstacle }): Draft | [] => {
      if (!absence) return []
      return {
        subject: path,
        severity: 'error',
        message: elsewhere ? 'kubelet looks for the manifests in the wrong folder' : `${name} has no manifest`,
        evidence: [`${path} ${absence}`],
        ...remedy(host, !obstacle, obstacle!),
        breaks: partsWithout(name, node),
        follows: elsewhere ? [name, PART.kubelet, PART.pods] : [],
      }
    }),
})
