import { rememberSecret } from '#controller/secrets/index.ts'
import { isDict, type Dict } from '#lib/data.ts'

/** These are public, and masking a namespace's name would garble all output. */
const PUBLIC_KEY = /^namespace$|\.crt$/

/** Has the values of a Secret masked from now on, in base64 and decoded. Any other object is passed over. */
export function rememberSecretValues({ kind, data, stringData }: Dict): void {
  if (!/^secrets?$/i.test(String(kind))) return
  const values = (field: unknown) =>
    Object.entries(isDict(field) ? field : {}).flatMap(([key, value]) => (PUBLIC_KEY.test(key) ? [] : String(value)))
  const encoded = values(data)
  rememberSecret([values(stringData), encoded, encoded.map((value) => Buffer.from(value, 'base64').toString())])
}
