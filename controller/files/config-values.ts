// The values of Ansible's settings, from its environment variables and from ansible.cfg.
import { dirname, resolve } from 'node:path'
import { invalidInventory, NodemendError } from '#lib/errors.ts'
import { toFlag } from '#protocol/argument-types.ts'
import { expandPath, readConfig, type Setting } from './ansible-cfg.ts'
import { warnOfFile } from './warnings.ts'

type Convert<T> = (setting: Setting) => T

export class ConfigValues {
  readonly source = readConfig()

  /**
   * `keys` are its spellings, the strongest first, each a `section.key` or a key of [defaults]. `variables` are those
   * of the environment without their `ANSIBLE_`, and are the keys in capitals unless they are given.
   */
  read<T>(keys: string, convert: Convert<T>, variables = keys.replace(/\w+\./g, '').toUpperCase()): T | undefined {
    const fromEnvironment = variables
      .split(' ')
      .map((suffix) => ({ name: `ANSIBLE_${suffix}`, text: process.env[`ANSIBLE_${suffix}`] ?? '' }))
    const fromFile = keys.split(' ').map((key) => this.source.settings.get(key.includes('.') ? key : `defaults.${key}`))
    const setting = [...fromEnvironment, ...fromFile].find((each) => each?.text)
    return setting && convert(setting)
  }

  /** The file is Ansible's too, so a value that nodemend cannot use is a warning, and counts as not set. */
  readIfUsable<T>(keys: string, convert: Convert<T>, variables?: string): T | undefined {
    return this.read(keys, (setting) => ifUsable(setting, () => convert(setting)), variables)
  }
}

export function ifUsable<T>(setting: Setting, convert: () => T): T | undefined {
  try {
    return convert()
  } catch (error) {
    if (!(error instanceof NodemendError)) throw error
    passOver(setting, error.message, error.hint)
    return undefined
  }
}

export function passOver({ name, place }: Setting, why: string, hint?: string): void {
  warnOfFile({ message: `The setting ${name} is passed over: ${why}`, place, hint })
}

export function toWord({ text }: Setting): string {
  return text.trim().replace(/^(["'])(.*)\1$/, '$2')
}

export function toList(setting: Setting): string[] {
  return setting.text.split(',').flatMap((text) => toWord({ ...setting, text }) || [])
}

export function toPath(setting: Setting): string {
  return resolve(setting.place ? dirname(setting.place.file) : '.', expandPath(toWord(setting)))
}

export function toPaths(separator: string): Convert<string[]> {
  return (setting) => setting.text.split(separator).flatMap((text) => (text.trim() ? toPath({ ...setting, text }) : []))
}

export function toCount(least: number, most = Infinity): Convert<number> {
  return ({ name, text, place }) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text)
    const range = most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`
    throw invalidInventory(`${name} is not a whole number ${range}.`, 'Write one, and any comment after `;`.', place)
  }
}

export function toBoolean(setting: Setting): boolean {
  const { name, place } = setting
  const flag = toFlag(toWord(setting))
  if (flag !== undefined) return flag
  throw invalidInventory(`${name} is neither true nor false.`, 'Write one of them, and any comment after `;`.', place)
}

/** One of the words, or the plugin of that name. */
export function toChoice<const Choice extends string>(choices: readonly Choice[]): Convert<Choice> {
  return (setting) => {
    const word = toWord(setting)
    const choice = choices.find((each) => each === word.replace(/^ansible\.(?:builtin|legacy)\./, ''))
    if (choice) return choice
    throw invalidInventory(`\`${word}\` is not supported.`, `Use one of: ${choices.join(', ')}.`, setting.place)
  }
}
