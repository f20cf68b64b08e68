import { groupBy } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { loadAnsibleConfig } from '../inventory/config.ts'
import { findSpec } from '../playbook/find-module.ts'
import { argumentFacts, moduleFacts } from '../playbook/describe.ts'
import { MODULES, SPECS, type Module } from '../playbook/modules.ts'
import { findPythonModule } from '../python/index.ts'
import { Screen } from '../report/screen.ts'
import { bold, dim, indent, linesOf, styled, wrap, type Line } from '../report/text.ts'

export function modules(name: string | undefined): void {
  new Screen().print(name === undefined ? overview() : description(moduleNamed(name)))
}

function moduleNamed(name: string): Module {
  const wanted = findSpec(name)?.name
  const module = MODULES.find(({ spec }) => wanted && [spec.name, spec.formerName].includes(wanted))
  if (module) return module
  const found = findPythonModule(name, { ...loadAnsibleConfig(), near: [process.cwd()], collections: [] })
  if (found.redirect && findSpec(found.redirect)) return moduleNamed(found.redirect)
  if ('spec' in found) return { spec: found.spec, group: '' }
  throw badUsage(found.lacking, found.known ? found.hint : didYouMean(name, SPECS.keys()))
}

function overview(): Line[] {
  const width = Math.max(...MODULES.map(({ spec }) => spec.name.length)) + 2
  const row = ({ spec: { name, about } }: Module) => [styled('cyan', name.padEnd(width)), about.split(/(?<=\.)\s/)[0]!]
  const groups = groupBy(MODULES, ({ group }) => group)
  return [
    ...groups.flatMap((group) => [[bold(group[0]!.group)], ...indent(group.map(row)), []]),
    [dim('`nodemend modules NAME` describes one. Any other module of Ansible runs through its own code.')],
  ]
}

function description({ spec, examples }: Module): Line[] {
  const entry = (name: string, facts: string, about: string): Line[] => [
    [styled('cyan', name), dim(facts && `  ${facts}`)],
    ...indent(linesOf(wrap(about)), '    '),
  ]
  const section = (title: string, lines: Line[]) => (lines.length > 0 ? [[], [bold(title)], ...indent(lines)] : [])
  const args = Object.entries(spec.args).flatMap(([name, arg]) => entry(name, argumentFacts(arg), arg.about))
  const returns = Object.entries(spec.returns ?? {}).flatMap(([name, about]) => entry(name, '', about))
  return [
    [bold(spec.name)],
    ...indent(linesOf(wrap([spec.about, ...(spec.ownCode ? [] : moduleFacts(spec))].join(' ')))),
    ...section('Examples', examples ? linesOf(examples.trimEnd()) : []),
    ...section('Arguments', args),
    ...section('Returns', returns),
  ]
}
