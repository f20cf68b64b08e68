import { defineSpec } from '#protocol/spec.ts'
import { renewedCas } from '../arguments.ts'

export const podsWithOldCa = defineSpec({
  name: 'pods_with_old_ca',
  about:
    "Finds the pods of kube-proxy, the CNI and the cluster's DNS that are older than the CA in their namespace's " +
    'kube-root-ca.crt. It warns about any other such pods.',
  cluster: true,
  args: { certificates: renewedCas },
  returns: { uids: 'Their UIDs, by the name of their node.' },
})
