import { isDict, mapValues, type Dict } from '#lib/data.ts'
import { argType, defaulted, defineSpec, flag, listOf, required, type ArgType } from '#protocol/spec.ts'
import { flagsType, gatesType, settingsType, volumesType } from '../arguments.ts'

/** What one node is to have: for each component and for `kubelet`, the arguments of the module that sets it. */
export interface NodeSettings {
  node: string
  settings: Record<string, Record<string, Dict>>
}

const TYPES: Record<string, ArgType<Dict>> = {
  flags: flagsType,
  feature_gates: gatesType,
  volumes: volumesType,
  config: settingsType,
}

const nodeSettings = argType<NodeSettings>('a mapping of `node` and `settings`', (value) => {
  if (!isDict(value) || !isDict(value.settings)) return undefined
  const parse = (given: unknown, key: string) => TYPES[key]?.schema.safeParse(given).data
  const settings = mapValues(value.settings, (args) => (isDict(args) ? mapValues(args, parse) : { args: undefined }))
  const isValid = Object.values(settings).every((args) => Object.values(args).every(Boolean))
  return isValid ? ({ node: String(value.node), settings } as NodeSettings) : undefined
})

export const kubeadmSettings = defineSpec({
  name: 'kubeadm_settings',
  about:
    'Writes to the ConfigMaps kubeadm-config and kubelet-config the settings that all nodes have been given alike, so ' +
    "that upgrades and new nodes get them. It takes the volumes that the flags need from a control plane's manifests.",
  args: {
    nodes: required(
      listOf(nodeSettings),
      'For each Node, its name as `node`. `settings` maps each component, and `kubelet`, to the arguments that it was given.',
    ),
    partial: defaulted(flag, false, 'The run was limited, so leave alone what concerns a Node that is not in `nodes`.'),
  },
  cluster: true,
})
