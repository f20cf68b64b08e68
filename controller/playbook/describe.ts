import { isDict } from '#lib/data.ts'
import type { Arg, Spec } from '#protocol/spec.ts'
import type { Variable } from './model.ts'

// The words that `nodemend modules` and `nodemend playbooks` share with the manual.

export function moduleFacts({ name, aliases, formerName, freeForm, open, cluster }: Spec): string[] {
  return [
    aliases?.length ? `Also called ${aliases.map((alias) => `\`${alias}\``).join(', ')}.` : '',
    formerName ? `Its former name, \`${formerName}\`, still works.` : '',
    freeForm ? `\`${name}: TEXT\` sets \`${freeForm}\`.` : '',
    open ? 'It takes arguments of any other name too.' : '',
    cluster ? 'It runs on a control plane whose API answers.' : '',
  ].filter(Boolean)
}

export function argumentFacts({ type, required, fallback, aliases }: Arg): string {
  return [
    type.name,
    required ? 'required' : '',
    fallback === undefined ? '' : `default \`${JSON.stringify(fallback)}\``,
    aliases.length > 0 ? `also ${aliases.map((alias) => `\`${alias}\``).join(', ')}` : '',
  ]
    .filter(Boolean)
    .join('; ')
}

export function variableFacts({ type, required, fallback }: Variable): string {
  const shown = isDict(fallback) ? JSON.stringify(fallback) : [fallback].flat().join(',')
  return [type.name, required ? 'required' : '', shown && `default \`${shown}\``].filter(Boolean).join('; ')
}
