import type { Dict } from '../../../protocol/data.ts'
import { isSecretName, rememberSecret } from '../../secrets.ts'

interface Credentials {
  url: string
  url_password?: string
  headers?: Dict
}

/** A server may echo what it was sent, and the response is registered. */
export function rememberCredentials({ url, url_password, headers = {} }: Credentials): void {
  rememberSecret(url_password)
  if (URL.canParse(url)) rememberSecret(new URL(url).password)
  for (const [name, value] of Object.entries(headers)) {
    if (/^(?:authorization|cookie)$/i.test(name) || isSecretName(name.replaceAll('-', '_'))) rememberSecret(value)
  }
}
