import type { Arg, Spec } from '../../protocol/modules/spec.ts'

// The words that `nodemend modules` and docs/modules.md share.

export function moduleFacts({ name, aliases, freeForm, open, cluster }: Spec): string[] {
  return [
    aliases?.length ? `Also called ${aliases.map((alias) => `\`${alias}\``).join(', ')}.` : '',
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
