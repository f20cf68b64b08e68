// The arguments that the modules for etcd's space share.
import { argType, defaulted, flag } from '#protocol/spec.ts'

export const byteCount = argType('a number of bytes, such as 4294967296 or 4GiB', (value) => {
  const [, digits, unit] = /^([1-9]\d*) ?(?:([MG])iB?)?$/.exec(String(value)) ?? []
  const bytes = Number(digits) * (unit === 'G' ? 2 ** 30 : unit === 'M' ? 2 ** 20 : 1)
  return Number.isSafeInteger(bytes) ? bytes : undefined
})

export const allowDowntime = defaulted(flag, false, 'Go on with one or two members, where etcd stops without this one.')
