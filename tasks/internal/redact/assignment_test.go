package redact

import (
	"strings"
	"testing"
)

func TestPrintedEnvFileIsMasked(t *testing.T) {
	const file = "# for the shop\nDEBUG=true\nDB_PASSWORD=§\nACME_API_KEY=\"§\"\nPORT=8080\nGIT_SHA=3f68c9b1d0a24c7e9b8f5a6d4e3c2b1a\nEMPTY_TOKEN=\n"
	for _, value := range []string{random(12), random(5000), "hunter2", "Summer2024!", "x7$K(p!{2]+;a=&"} {
		assertMasks(t, New(nil), strings.ReplaceAll(file, "§", mask), strings.ReplaceAll(file, "§", value))
	}
}

func TestOnlyTheValueIsMasked(t *testing.T) {
	for _, format := range append(namedFormats, tokenFormats...) {
		format = spellings("ACME_API_KEY").Replace(format)
		if strings.HasPrefix(format, "Cookie") {
			continue // its value starts with the cookie's name
		}
		assertMasks(t, New(nil), strings.Replace(format, "§", mask, 1), strings.Replace(format, "§", random(24), 1))
	}
}

func TestOtherSpellingsAreMasked(t *testing.T) {
	for _, format := range []string{
		"X-API-KEY: §", "Private-Token: §", "secretAccessKey: '§',", "aws_secret_access_key          = §", "x-api-key:          §", "token          §",
	} {
		assertMasks(t, New(nil), strings.Replace(format, "§", mask, 1), strings.Replace(format, "§", random(40), 1))
	}
	assertMasks(t, New(nil), "Authorization: Bearer [redacted], Bearer [redacted]", "Authorization: Bearer 12|"+random(40)+", Bearer 12|"+random(40))
}

func TestSourceAndTemplatesAreLeftAlone(t *testing.T) {
	for line := range strings.Lines(`f"mysql://{user}:{password}@{host}" f"mysql://{u}:{p}@{h}" "mysql://{}:{}@{}" "mysql://{0}:{1}@{2}"
"postgres://%s:%s@%s" "%s:%s@tcp(%s:%d)/%s" 'db://%(user)s:%(pw)s@host' "db://%[1]s:%[2]s@h" "db://#{user}:#{pass}@h"
postgres://app:${DB_PASSWORD:-dev}@db db://u:${cfg.db.pw}@h db://u:$(cat<f)@h db://u:{{.Pass}}@h db://u:$pass@h db://u:%PW%@h
'db://'+user+':'+pass+'@'+host db://<user>:<password>@host db://user:[password]@host db://user:****@host
postgres://postgres:postgres@localhost amqp://guest:guest@mq postgres://user:password@host
http://localhost:3000,admin@example.com http://web:3000;admin@example.com ['http://web:80','a@b.c']
DB_PASSWORD=${DB_PASSWORD:-dev}
DB_PASSWORD=${DB_PASSWORD:-x9Kq2mP7vLw3}
DB_PASSWORD=$(openssl rand -base64 32)
API_TOKEN="$1"
API_KEY=your-api-key-here
API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
API_KEY=<paste_key_from_console>
SSH_KEY=~/.ssh/id_ed25519
AUTH=CRAM-MD5
token: ${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_db_password }}"
password: 'password123', token: "test-token-1", secret: "my-secret"
'x-api-key': process.env.API_KEY,
headers: {'x-api-key': process.env.S3_API_KEY_V2, Authorization: ` + "`Bearer ${token}`" + `}
password = getpass("Password: ")
connect(password=args.password2, token=cfg["s3"].token)
url = base+"?token="+encode(t.k2)+"&v=2"
const TOKEN = /^[!#$%&'*+.^_|~0-9A-Za-z-]+$/;
if(e.key==="left"&&t.x1(y2)){token=a[0].b2(c3)}
KEY_F12=0x7B PublicKeyToken=b77a5c561934e089 "key": "a1b2c3d4e5f6a7b8c9d0"
"nextPageToken": "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA"
--- PASS: TestAES256GCM/x9f3a8c1b7d2e (0.00s)
PASS: t1000-read.sh
docker run -u 1000:1000 app; git diff -u HEAD:file1.go; date -u +%Y-%m-%dT%H:%M:%SZ
max|pwd|sin|nnz|not|inv|pcr|gcd|fft|qr metaValue_PW = "P\u0101rau"
`) {
		assertMasks(t, New(nil), line, line)
	}
}
