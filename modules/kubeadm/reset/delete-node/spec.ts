import { defineSpec } from '#protocol/spec.ts'
import { nodeName } from '../../arguments.ts'

export const deleteNode = defineSpec({
  name: 'delete_node',
  about: 'Deletes a Node object.',
  args: { node: nodeName },
  cluster: true,
})
