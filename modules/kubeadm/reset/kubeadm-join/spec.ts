import { defineSpec, defineStep, type ArgsOf } from '#protocol/spec.ts'
import { ignore_preflight_errors } from '../arguments.ts'
import type { ClusterView, SavedNode } from '../model.ts'

export const kubeadmJoin = defineSpec({
  name: 'kubeadm_join',
  about:
    'Registers the Node as `save_node` found it, and joins the host in its former role. The token lasts until the ' +
    'enclosing block ends, and at most 15 minutes.',
  args: { ignore_preflight_errors },
})

export type Join = ArgsOf<typeof kubeadmJoin> & { view: ClusterView; token: string; certificate_key?: string }

export const joinNeeds = defineStep<
  { view: ClusterView },
  { name: string; node?: SavedNode; keys: boolean; address?: string }
>('join_needs')

export const prepareJoin = defineStep<Join>('prepare_join')

export const joinNode = defineStep<Join>('join_node')

export const finishJoin = defineStep<{ view: ClusterView }>('finish_join')
