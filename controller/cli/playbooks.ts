import { NodemendError } from '../../protocol/errors.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { bundledPlaybooks, type BundledPlaybook } from '../playbook/bundled.ts'
import { Screen } from '../report/screen.ts'
import { bold, dim, indent, linesOf, styled, table, type Line } from '../report/text.ts'

export function playbooks(name: string | undefined): void {
  const bundled = bundledPlaybooks()
  new Screen().print(name === undefined ? overview(bundled) : description(bundled, name))
}

function overview(bundled: BundledPlaybook[]): Line[] {
  const rows = bundled.map(({ name, summary }) => [styled('cyan', name), summary])
  return [...table(rows), [], [dim('`nodemend playbooks NAME` describes one.')]]
}

function description(bundled: BundledPlaybook[], name: string): Line[] {
  const playbook = bundled.find((candidate) => candidate.name === name)
  if (!playbook) {
    const hint = didYouMean(
      name,
      bundled.map((candidate) => candidate.name),
    )
    throw new NodemendError('usage', `No bundled playbook is called \`${name}\``, { hint })
  }
  return [[bold(name)], ...indent(linesOf(playbook.help)), [], [dim('To read or copy it: '), playbook.path]]
}
