import { defineSpec } from '#protocol/spec.ts'
import { renewedCas } from '../arguments.ts'

export const casInCluster = defineSpec({
  name: 'cas_in_cluster',
  about:
    'Puts a renewed CA into kube-public/cluster-info, where joining nodes get it, and waits until the controller manager ' +
    "has put it into each namespace's kube-root-ca.crt.",
  cluster: true,
  args: { certificates: renewedCas },
})
