import type { Node, Playbook, Task, Include } from '../playbook/model.ts'
import { isSelected } from '../playbook/index.ts'
import { printJson } from '../report/json.ts'
import type { Screen } from '../report/screen.ts'
import { bold, count, dim, indent, table } from '../report/text.ts'
import { mask } from '../secrets.ts'

interface Listing {
  /** For each play, if hosts are to be listed. */
  hosts?: string[][]
  listTasks?: boolean
  tags: string[]
  skipTags: string[]
  json?: boolean
}

/** --list-hosts and --list-tasks. */
export function listPlays({ plays }: Playbook, listing: Listing, screen: Screen): void {
  plays.forEach((play, index) => {
    const steps = listing.listTasks ? stepsOf(play.sections.flat()) : undefined
    const selected = steps?.filter(({ keywords }) => isSelected(keywords.tags, listing.tags, listing.skipTags))
    const entry = mask({ type: 'play', name: play.name, hosts: listing.hosts?.[index], tasks: selected?.map(describe) })
    if (listing.json) return printJson(entry)
    const { name, hosts, tasks = [] } = entry
    screen.print([
      [bold(`▸ ${name}`), dim(hosts ? ` · ${count(hosts.length, 'host')}` : '')],
      ...indent((hosts ?? []).map((host) => [host])),
      ...indent(
        table(
          tasks.map((task) => [`- ${task.name}`, ...(task.tags.length > 0 ? [dim(`[${task.tags.join(', ')}]`)] : [])]),
        ),
      ),
    ])
  })
}

function stepsOf(nodes: Node[]): (Task | Include)[] {
  return nodes.flatMap((node) => (node.type === 'block' ? stepsOf([...node.block, ...node.always]) : node))
}

function describe(step: Task | Include) {
  const { roles, tags } = step.keywords
  const name = step.name || (step.type === 'task' ? step.spec.name : `include ${String(step.target)}`)
  return { name: roles.length > 0 ? `${roles.at(-1)!.name} : ${name}` : name, tags, place: step.place }
}
