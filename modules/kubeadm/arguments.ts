// The arguments that modules of several groups take.
import { isDict } from '#lib/data.ts'
import { argType, defaulted, flag, required, text } from '#protocol/spec.ts'

/** The registered result of another module, which is recognised by one of its keys. */
export const madeBy = <T extends {}>(module: string, key: string) =>
  argType(`what ${module} gives`, (value) => (isDict(value) && (!key || key in value) ? (value as T) : undefined))

export const preflight = defaulted(flag, false, 'Change nothing, and fail if the task could not be done.')
export const nodeName = required(text, 'The name of the Node.')
