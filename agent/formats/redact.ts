import { readable } from './readable.ts'

const HIDDEN = '(hidden)'

/** Any variable of a pod may be a secret, so `value` counts as a secret's name, except under a proxy variable. */
const SECRET_NAME = /(?:(?:pass|secret|token|credential|key)[\w.-]{0,40}|auth|pwd|(?<!_proxy\s{1,40})\bvalue)["']?/
  .source
/** What follows such a name and is plainly no secret. */
const HARMLESS = /["']?(?:true|false|\/(?:etc|var|run|usr)\/[\w./-]*)["',]*$/.source

const SECRETS = [
  // A YAML value that goes on over deeper lines.
  new RegExp(`^(?<kept>(?<indent> *)[\\w."'-]{0,80}${SECRET_NAME}: *)(?:\\S.*)?(?:\\n+\\k<indent> +\\S.*)+`, 'gim'),
  new RegExp(`^(?<kept>(?<indent> *)- [\\w."'-]{0,80}${SECRET_NAME}: *)(?:\\S.*)?(?:\\n+\\k<indent>   +\\S.*)+`, 'gim'),
  new RegExp(`(?<kept>${SECRET_NAME}[ \\t]*[=:][ \\t]*)(?!${HARMLESS})\\S.*`, 'gim'),
  // A flag whose value is the next word or list item.
  /(?<kept>--[\w-]{0,80}(?:password|secret|token|key)["',]*\s+(?:- )?)\S.*/gi,
  /(?<kept>:\/\/)\S+(?=@(?!sha256:))/g,
  /(?<kept>[\s"'=])(?!\w+:\/\/)[^\s"'=:]+:\S{1,300}(?=@(?!sha256:))/g,
]

/** A configuration file without whatever might be a secret. In doubt, it hides. */
export function redact(text: string): string {
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$<kept>${HIDDEN}`), readable(text))
}
