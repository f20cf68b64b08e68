// A play's `vars_prompt`.
import type { Dict } from '#lib/data.ts'
import { badUsage } from '#lib/errors.ts'
import type { Ask } from '../../model/events.ts'
import { at } from '../../playbook/fields.ts'
import type { Play, Prompt } from '../../playbook/model.ts'
import { isSecretName, maskText, rememberSecret } from '../../secrets/index.ts'
import type { Checkpoint } from '../../store/checkpoint.ts'
import { hashPassword, type Scope } from '../../template/index.ts'
import { numberOf, textOf } from '../executor/keywords.ts'
import type { Run } from '../executor/state.ts'
import { playScope } from '../executor/variables.ts'

/** Once in a run, by whichever of the run and its preview comes to the play first. `checkpoint` is the run's own. */
export async function askPrompts(run: Run, play: Play, checkpoint: Checkpoint): Promise<void> {
  if (play.prompts.length === 0 || run.answers.has(play)) return
  const scope = playScope(run, play)
  const [templates, texts]: [Dict, Dict] = [{}, {}]
  for (const prompt of play.prompts.filter(({ name }) => !Object.hasOwn(run.settings.extraVars, name))) {
    const key = `play ${run.playbook.plays.indexOf(play)} prompt ${prompt.name}`
    const answer = await answerTo(prompt, scope, run, { checkpoint, key })
    if (answer === undefined) continue
    const values = prompt.unsafe || prompt.encrypt ? texts : templates
    values[prompt.name] = prompt.encrypt ? at(prompt.place, () => hashed(answer, prompt, scope)) : answer
  }
  run.answers.set(play, [
    { values: templates, templated: true },
    { values: texts, templated: false },
  ])
}

async function answerTo(
  prompt: Prompt,
  scope: Scope,
  { io, emit }: Run,
  { checkpoint, key }: { checkpoint: Checkpoint; key: string },
): Promise<string | undefined> {
  const { name, place, isPrivate } = prompt
  const [text = name, fallback] = at(place, () => [textOf(prompt.text, scope), textOf(prompt.fallback, scope)])
  const earlier = checkpoint.recall(key)?.reply.result
  if (typeof earlier?.typed === 'string') return earlier.typed || (fallback ?? '')
  if (!io.ask) {
    if (earlier) throw badUsage(`The answer for \`${name}\` was a secret, and was not stored`, 'Give it again with -e.')
    const outcome = fallback === undefined ? 'is not set' : 'has its default'
    emit({ type: 'warning', message: `There is no terminal to ask on, so \`${name}\` ${outcome}. -e can give it.` })
    return fallback
  }
  const typed = await typedAnswer(`${text}${fallback === undefined ? '' : ` [${fallback}]`}:`, prompt, io.ask)
  const isSecret = typed !== '' && (isPrivate || isSecretName(name) || maskText(typed) !== typed)
  if (isSecret) rememberSecret(typed)
  checkpoint.record({ key, reply: { result: isSecret ? {} : { typed } } }, { needed: false, hidden: false })
  return typed || (fallback ?? '')
}

async function typedAnswer(question: string, { isPrivate, confirm }: Prompt, ask: Ask): Promise<string> {
  for (let note = ''; ; note = 'The two answers differ.\n') {
    const typed = await ask(note + question, { hidden: isPrivate })
    if (!confirm || typed === (await ask(`confirm ${question}`, { hidden: isPrivate }))) return typed
  }
}

function hashed(answer: string, { encrypt, salt, saltSize }: Prompt, scope: Scope): string {
  const options = { salt: textOf(salt, scope), saltSize: numberOf(saltSize, scope, 'salt_size') }
  const hash = hashPassword(answer, textOf(encrypt, scope)!, options)
  rememberSecret(hash)
  return hash
}
