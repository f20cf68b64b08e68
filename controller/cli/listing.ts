// --list-hosts and --list-tasks.
import { count } from '#lib/words.ts'
import { isSelected } from '../playbook/index.ts'
import type { Include, Playbook, PlayItem, Task } from '../playbook/model.ts'
import { printJson } from '../report/json.ts'
import type { Screen } from '../report/screen.ts'
import { bold, dim, indent, table } from '../report/text.ts'
import { mask } from '../secrets/index.ts'

interface Listing {
  /** For each play, if hosts are to be listed. */
  hosts?: string[][]
  listTasks?: boolean
  tags: string[]
  skipTags: string[]
  json?: boolean
}

export function listPlays({ plays }: Playbook, listing: Listing, screen: Screen): void {
  plays.forEach((play, index) => {
    const steps = listing.listTasks ? stepsOf(play.sections.flat()) : undefined
    const selected = steps?.filter(({ keywords }) => isSelected(keywords.tags, listing.tags, listing.skipTags))
    const entry = mask({ type: 'play', name: play.name, hosts: listing.hosts?.[index], tasks: selected?.map(describe) })
    if (listing.json) return printJson(entry)
    const { name, hosts, tasks = [] } = entry
    const rows = tasks.map(({ name, tags }) => [`- ${name}`, ...(tags.length > 0 ? [dim(`[${tags.join(', ')}]`)] : [])])
    screen.print([
      [bold(`▸ ${name}`), dim(hosts ? ` · ${count(hosts.length, 'host')}` : '')],
      ...indent((hosts ?? []).map((host) => [host])),
      ...indent(table(rows)),
    ])
  })
}

function stepsOf(nodes: PlayItem[]): (Task | Include)[] {
  return nodes.flatMap((node) => (node.type === 'block' ? stepsOf([...node.block, ...node.always]) : node))
}

function describe(step: Task | Include) {
  const { roles, tags } = step.keywords
  const name = step.name || (step.type === 'task' ? step.spec.name : `include ${String(step.target)}`)
  return { name: roles.length > 0 ? `${roles.at(-1)!.name} : ${name}` : name, tags, place: step.place }
}
