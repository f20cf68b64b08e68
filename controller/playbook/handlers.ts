import type { Context } from './context.ts'
import { invalid, oneOrMore, type Fields } from './fields.ts'
import type { Include, PlayItem, Task } from './model.ts'
import { namesOf } from './names.ts'
import { asText } from './readers.ts'

/** Blocks and imports among handlers only hand keywords down: each task in them is a handler of its own. */
export function asHandlers(nodes: PlayItem[], context: Context): (Task | Include)[] {
  return nodes.flatMap((node) => {
    if (node.type !== 'block') {
      context.play.answers.push(...namesOf(node, node.name), ...node.listen)
      return node
    }
    if (node.rescue.length + node.always.length === 0) return asHandlers(node.block, context)
    const hint = 'Move the block to a file, and let the handler be an `include_tasks` of that.'
    throw invalid('A block of handlers cannot have `rescue` or `always`', node.place, hint)
  })
}

export function readListen(fields: Fields, { inHandlers }: Context): string[] {
  const field = fields.take('listen')
  if (field && !inHandlers) {
    throw invalid('Only a handler can `listen`', field.keyPlace, 'Move the task to `handlers`, or use `notify`.')
  }
  return field ? oneOrMore(field).map(asText) : []
}
