import { defineStep } from '#protocol/spec.ts'
import type { ClusterView, NodeIdentity } from '../model.ts'

export const viewCluster = defineStep<NodeIdentity, { view: ClusterView }>('view_cluster')
