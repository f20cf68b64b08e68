import { badUsage } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { kindOf } from '../files/disk.ts'
import { loadAnsibleConfig } from '../inventory/config.ts'
import { declaredVariables } from '../playbook/argument-specs.ts'
import { bundledPlaybooks, readHelp, type BundledPlaybook } from '../playbook/bundled.ts'
import { variableFacts } from '../playbook/describe.ts'
import { loadPlaybook } from '../playbook/index.ts'
import { Screen } from '../report/screen.ts'
import { bold, dim, indent, linesOf, styled, table, wrap, type Line } from '../report/text.ts'

export function playbooks(name: string | undefined): void {
  const bundled = bundledPlaybooks()
  new Screen().print(name === undefined ? overview(bundled) : description(bundled, name))
}

function overview(bundled: BundledPlaybook[]): Line[] {
  const rows = bundled.map(({ name, summary }) => [styled('cyan', name), summary])
  return [...table(rows), [], [dim('`nodemend playbooks NAME` describes one.')]]
}

function description(bundled: BundledPlaybook[], name: string): Line[] {
  const names = bundled.map((playbook) => playbook.name)
  if (!names.includes(name) && !kindOf(name))
    throw badUsage(`No bundled playbook is called \`${name}\``, didYouMean(name, names))
  const playbook = loadPlaybook(name, loadAnsibleConfig())
  const help = readHelp(playbook.path)
  const variables = declaredVariables(playbook).flatMap((variable) => [
    [styled('cyan', variable.name), dim(`  ${variableFacts(variable)}`)],
    ...indent(linesOf(wrap(variable.about)), '    '),
  ])
  return [
    [bold(playbook.name)],
    ...(help ? indent(linesOf(help)) : []),
    ...(variables.length > 0 ? [[], [bold('Variables'), dim('  set with -e or in the inventory')]] : []),
    ...indent(variables),
    [],
    [dim('To read or copy it: '), playbook.path],
  ]
}
