import { NodemendError } from '../../protocol/errors.ts'
import type { Spec } from '../../protocol/modules/spec.ts'
import { didYouMean } from '../../protocol/suggest.ts'
import { CALLABLE, CALLABLE_GROUPS, findSpec } from '../playbook/call.ts'
import { argumentFacts, moduleFacts } from '../playbook/describe.ts'
import { Screen } from '../report/screen.ts'
import { bold, dim, indent, linesOf, styled, wrap, type Line } from '../report/text.ts'

export function modules(name: string | undefined): void {
  new Screen().print(name === undefined ? overview() : description(specNamed(name)))
}

function specNamed(name: string): Spec {
  const spec = findSpec(name)
  if (spec) return spec
  throw new NodemendError('usage', `There is no module \`${name}\``, { hint: didYouMean(name, CALLABLE.keys()) })
}

function overview(): Line[] {
  const width = Math.max(...[...CALLABLE.values()].map(({ name }) => name.length)) + 2
  const row = ({ name, about }: Spec) => [styled('cyan', name.padEnd(width)), about.split(/(?<=\.)\s/)[0]!]
  const groups = Object.entries(CALLABLE_GROUPS).filter(([, specs]) => specs.length > 0)
  return [
    ...groups.flatMap(([title, specs]) => [[bold(title)], ...indent(specs.map(row)), []]),
    [dim('`nodemend modules NAME` describes one.')],
  ]
}

function description(spec: Spec): Line[] {
  const entry = (name: string, facts: string, about: string): Line[] => [
    [styled('cyan', name), dim(facts && `  ${facts}`)],
    ...indent(linesOf(wrap(about)), '    '),
  ]
  const section = (title: string, lines: Line[]) => (lines.length > 0 ? [[], [bold(title)], ...indent(lines)] : [])
  return [
    [bold(spec.name)],
    ...indent(linesOf(wrap([spec.about, ...moduleFacts(spec)].join(' ')))),
    ...section(
      'Arguments',
      Object.entries(spec.args).flatMap(([name, arg]) => entry(name, argumentFacts(arg), arg.about)),
    ),
    ...section(
      'Returns',
      Object.entries(spec.returns ?? {}).flatMap(([name, about]) => entry(name, '', about)),
    ),
  ]
}
