import { defineSpec, required, signature, text } from '#protocol/spec.ts'
import { connection, selection, waiting, type Named } from '../arguments.ts'

export const k8sInfo = defineSpec({
  name: 'k8s_info',
  aliases: ['kubernetes.core.k8s_info'],
  about: 'Reads objects of any kind that the cluster serves. Without `namespace`, it reads those of all namespaces.',
  cluster: true,
  args: { kind: required(text, 'The kind, such as Pod.'), ...selection, ...waiting, ...connection },
  returns: {
    resources: "The objects. A Secret's values can be used by later tasks, and are masked in output.",
    api_found: 'Whether the cluster serves that kind.',
  },
  agent: signature<{ named?: Named; previewed?: string[] }, { resources: object[]; api_found: boolean }>(),
})
