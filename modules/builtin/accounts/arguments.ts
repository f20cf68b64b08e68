import { argType, defaulted, flag, oneOf, text } from '#protocol/spec.ts'

/** A line end would start another entry in the file. */
export const line = textMatching('one line of text', /^[^\0\r\n]*$/)
export const word = textMatching('one word', /^[^\0\s]+$/)
/** Of passwd and its kin, where a colon would start the next. */
export const field = textMatching('one line of text without a colon', /^[^\0\r\n:]*$/)
export const accountName = textMatching("an account's name", /^[^\0\s:,/+-][^\0\r\n\t:,/]*$/)

export const state = defaulted(oneOf('present', 'absent'), 'present', 'Whether it should be there.')
export const local = defaulted(
  flag,
  false,
  'Look for it only in the files of /etc, and not in a directory such as LDAP.',
)

function textMatching(name: string, pattern: RegExp) {
  return argType(name, (value) => {
    const given = text.schema.safeParse(value).data
    return given !== undefined && pattern.test(given) ? given : undefined
  })
}
