import { readFileSync } from "node:fs";
import type { Sandbox } from "./sandbox.ts";

/** A new authority, and a server certificate that it has signed for these names and addresses. */
export async function issueCertificate(sandbox: Sandbox, names: string[]) {
  const folder = `${sandbox.root}/tls-${crypto.randomUUID().slice(0, 8)}`;
  const alternatives = names.map((name) => `${/^[\d.]+$/.test(name) ? "IP" : "DNS"}:${name}`).join(",");
  const issue = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
  await sandbox.sh(`mkdir ${folder}; cd ${folder}
    ${issue} -subj /CN=test-authority -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem
    ${issue} -subj /CN=server -CA ca.pem -CAkey ca.key -keyout key.pem -out cert.pem \\
      -addext basicConstraints=CA:FALSE -addext 'subjectAltName=${alternatives}'`);
  const [authority = "", key = "", cert = ""] = ["ca", "key", "cert"].map((name) =>
    readFileSync(`${folder}/${name}.pem`, "utf8"),
  );
  return { authority, authorityPath: `${folder}/ca.pem`, tls: { key, cert } };
}
