import { defaulted, defineSpec, defineStep, flag, type ArgsOf } from '#protocol/spec.ts'
import { fresh_kubelet_config, fresh_manifests, rejoin } from '../arguments.ts'
import type { ClusterView } from '../model.ts'

export const saveNode = defineSpec({
  name: 'save_node',
  about:
    "Saves in /var/lib/nodemend/notes/reset what a rejoin restores: the Node's labels, taints, annotations, pod " +
    "range and cordon, kubelet's settings and files, the keys and the static pods. The steps of a reset that follow need it.",
  args: {
    offline: defaulted(flag, false, 'Save only what is on the host, without asking the API.'),
    rejoin,
    fresh_manifests,
    fresh_kubelet_config,
  },
})

export const recordNode = defineStep<ArgsOf<typeof saveNode> & { view?: ClusterView }>('record_node')
