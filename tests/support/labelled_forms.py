"""Ways in which people paste a labelled secret. `§` marks the value, which is made at run time."""

from tests.support import pasted_forms
from tests.support.secret_cases import ALNUM, BASE64, HEX, WORDS, Case, Maker

# Each takes any password, even one plain word.
SETTINGS = [
    *("DB_PASSWORD=§", "export MYSQL_PWD='§'", "SMTP_PASS=§", "REDIS_PASSWORD=§ # staging"),
    *("JWT_SECRET=§", "set ADMIN_PASSWORD=§", '$env:PGPASSWORD = "§"', "ENV DB_PASSWORD §"),
    *("ARG ROOT_PASSWORD=§", "environment:\n  - POSTGRES_PASSWORD=§", "  MARIADB_PASSWORD: §"),
    *("db:\n  password: §\n  port: 5432", "[db]\npassword = §\n", "spring.datasource.password=§"),
    *('{"user": "ann", "password": "§"}', "{ password: '§' }", "'password' => '§',"),
    *("- name: DB_PASSWORD\n  value: §", '{"name": "DB_PASSWORD", "value": "§"}'),
    *('{\n  "key": "adminPassword",\n  "type": "text",\n  "value": "§"\n}', "password: |-\n  §"),
    *('{"ParameterKey": "DbPassword", "ParameterValue": "§"}', '<add key="Password" value="§"/>'),
    *('<property name="db.password">§</property>', "<password>\n  §\n</password>"),
    *("<name>db.password</name>\n<value>§</value>", "<key>Password</key>\n<string>§</string>"),
    *('variable "db_password" {\n  default = "§"\n}', "<password><![CDATA[§]]></password>"),
    'variable "password" {\n  description = "For the database"\n  type = string\n  default = "§"',
    *('os.getenv("DB_PASSWORD", "§")', "process.env.DB_PASSWORD ?? '§'", "${DB_PASSWORD:-§}"),
    *('os.environ.get("DB_PASSWORD") or "§"', "ENV.fetch('DB_PASSWORD') { '§' }"),
    *('env("DB_PASSWORD", default="§")', 'env::var("DB_PASSWORD").unwrap_or("§")'),
    *("password: ${DB_PASSWORD:§}", "{{ db_password | default('§') }}", "--password §"),
    *("define('DB_PASSWORD', '§');", 'config.setPassword("§");', 'password := []byte("§")'),
    *('password = SecretStr("§")', 'val password: String = "§"', '#define WIFI_PASSWORD "§"'),
    *("tool login --db-password=§ -v", "helm install --set auth.rootPassword=§", "-Ddb.password=§"),
    *("kubectl create secret generic db --from-literal=password=§", "docker run -e DB_PASS=§ app"),
    *("gh secret set DB_PASSWORD -b '§'", "aws ssm put-parameter --name /db/password --value §"),
    *(
        "az keyvault secret set --name DbPassword --vault-name shop --value §",
        "set -x DB_PASSWORD §",
    ),
    *("ALTER ROLE app WITH PASSWORD '§';", "machine git.corp login ann password §"),
    *("Host=db;Username=app;Password=§;Pooling=true", "jdbc:mysql://db/shop?user=a&password=§"),
    *('- value: "§"\n  name: DB_PASSWORD', '{"value": "§", "name": "DB_PASSWORD"}'),
    *('password =\n    "§"', 'password = """§"""', "DB_PASSWORD = §", "openssl enc -pass pass:§"),
    *("pulumi config set --secret dbPassword §", 'await page.fill("#password", "§")'),
    *('const password = process.env.ADMIN || "§"', 'ConvertTo-SecureString "§" -AsPlainText'),
    *("DB_PASSWORD=§\r\nDB_PORT=1\r\n", '{\\"name\\":\\"DB_PASSWORD\\",\\"value\\":\\"§\\"}'),
    *('ADMIN_PASSWORD="§"', '    - "GF_SECURITY_ADMIN_PASSWORD=§"'),
    *("mail.smtp.password : §", "stringData:\n  password: §"),
    *("- key: DB_PASSWORD\n  scope: RUN_TIME\n  value: §", "{ Name: 'DB_PASSWORD', Value: '§' }"),
    *('<entry key="password">§</entry>', '<Parameter Name="SqlPassword" Value="§" />'),
    *(
        '<setting name="Password" serializeAs="String">\n  <value>§</value>',
        'variable "admin_password" { default = "§" }',
    ),
    *('master_password = "§"', 'System.getenv().getOrDefault("DB_PASSWORD", "§")'),
    *("$pw = getenv('DB_PASSWORD') ?: '§';", "ENV['DB_PASSWORD'] || '§'"),
    *('password: str = Field(default="§")', "heroku config:set DB_PASSWORD=§"),
    *("az sql server create --admin-password § -n x", 'dotnet user-secrets set "Db:Password" "§"'),
    *('setx DB_PASSWORD "§"', 'Environment="DB_PASSWORD=§"'),
    *("wpa_passphrase=§", "storePassword '§'"),
    *('(def db-password "§")', ':password "§"'),
    *('const char* password = "§";', "DBPassword:\n  Type: String\n  Default: §"),
    *('parser.add_argument("--password", default="§")', 'args: ["--password", "§"]'),
    *('"adminPassword": {\n  "value": "§"\n}', "netlify env:set DB_PASSWORD §"),
]
# Each takes a password with a digit or a symbol.
TALK = [
    *("Password:\n§", "Password\n§", "the password is:\n\n```\n§\n```", "password:\u00a0§"),
    *("the password is §", "my new password for the admin panel is §.", "**Password**: §"),
    *("user: ann pass: §", "Username: ann\nPass: §", "pwd - §", "password → §", "the password's §"),
    *("| Password | § |", "| User | Password |\n|---|---|\n| ann | § |", "Password\t§"),
    *("user,password,role\nann,§,admin", "name\tpassword\nann\t§", "Password (staging): §"),
    *("<td>Password</td><td>§</td>", "I reset the password to §", "use § as the password"),
    *("### Password\n\n§", "- Password:\n  - §", "Passwort: §", "密码：§", "creds: ann / §"),
    *("> Password:\n> §", "try the password “§”", "the password should be §", "password is `§`"),
    *("Temporary password:\r\n§", "wifi password is § btw"),
    *("Login: ann\nPassword:  §", "pw is §"),
    *("| db | password | § |", "host;user;password\ndb;ann;§"),
    *("The root password (do not share) is §", "password => §"),
    *("*Password:* §", "Admin password:\n\n`§`"),
    "the passcode was §",
]
KEYS = [
    *("here is the api key:\n§", "My token:\n```\n§\n```", "Client secret\n§", "api_key: >\n  §"),
    *('- name: API_TOKEN\n  value: "§"', '<add key="ApiKey" value="§" />', "X-Auth-Token: §"),
    *("const secret = process.env.JWT_SECRET || '§'", 'gh secret set DEPLOY_TOKEN --body "§"'),
    *("curl -H 'x-api-key: §' $URL", "PRIVATE-TOKEN: §", "Ocp-Apim-Subscription-Key: §"),
    *('req.Header.Set("X-Api-Key", "§")', 'headers["X-Token"] = "§"', "tool --api-key §"),
    *("tool --token \\\n  §", "//registry.corp/:_authToken=§", "STRIPE_KEY=§", "the token is §"),
    *("| API key | `§` |", "| Service | Token |\n| --- | --- |\n| ci | § |", "API Key (prod): §"),
    *("npm config set _authToken §", "the access token for staging:\n\n```text\n§\n```"),
    *("echo § | gh secret set API_TOKEN", "aws configure set aws_secret_access_key §"),
    *("data:\n  api-key: §", "api_keys:\n  - §", 'API_KEYS = ["§"]', "§ is my api key"),
    *('client = Client(api_key="§")', '"accessToken":\n  "§"', "token = <<EOT\n§\nEOT"),
    *('.withApiKey("§")', "proxy_set_header X-Api-Key §;", "we use the key\u00a0§", "GITHUB_PAT=§"),
    *('<string name="maps_api_key">§</string>', "Here's the secret you asked for: §"),
    *("Your API key has been created:\n\n    §", "api key → §", "fly secrets set APP_KEY=§"),
    *("aws secretsmanager create-secret --name a --secret-string §", "Value of the token: §"),
    *("Api-Token: §", '-H "apikey: §"'),
    *("webhook secret:\n§", "Secret access key\n§"),
    *('{"key": "API_KEY", "value": "§"}', "token: |\n    §"),
    *('let token = env["TOKEN"] ?? "§"', 'wrangler secret put API_KEY <<< "§"'),
    *("cli auth --access-token=§", '<meta name="api-token" content="§">'),
    *("SENTRY_AUTH_TOKEN: §", 'signing_secret = \\\n  "§"'),
    *("ngrok config add-authtoken §", "client_id,client_secret\nabc,§"),
    *('api_key = os.getenv("X", "§")', "App secret = §"),
    "`API_KEY`: `§`",
]


def cases(seed=1):
    m = Maker(seed)
    word = m.choice(WORDS) + m.choice(("boarding", "fish", "house"))
    chosen = [m.human(), word + m.s(2, "123456789"), m.s(7) + "7k#" + m.s(6)]
    shouted = "_".join([*m.sample(WORDS, 2), "77"]).upper()
    tables = {
        "setting": (SETTINGS, [word, shouted, *chosen]),
        "talk": (TALK, chosen),
        "pasted": (pasted_forms.PASSWORDS, chosen),
        "key": (
            KEYS + pasted_forms.KEYS,
            [m.s(40, HEX), m.s(32, ALNUM), m.uuid(), m.s(43, BASE64) + "="],
        ),
    }
    return [
        Case(form, group, "", form.replace("§", value), value)
        for group, (forms, secrets) in tables.items()
        for form in forms
        for value in secrets
    ]


HARMLESS = [
    *("docker run -u app -p 8080:80 web", "docker run -u app -p 127.0.0.1:80:80/tcp web"),
    *(
        "zip -P $ZIP_PASSWORD a.zip b",
        "7z a -p a.7z data2",
        "net user ann /delete",
        "zip -r a2.zip .",
    ),
    *("htpasswd -c .htpasswd user22", "htpasswd -b .htpasswd user22 $PASSWORD", "rootpw {SSHA}…"),
    *("Set requirepass before it starts.", "ssh-keygen -N '' -f id2"),
    *("The tests pass for Go: version1.22", "jwt.sign(payload, secret)", "PASSWORD_SALT_ROUNDS=12"),
    *(
        "- --password\n- $(DB_PASSWORD)",
        'getConnection(url, "app", password)',
        "SOCK_AUTH=a/b.sock",
    ),
    *("**Both stages pass:** `pyright`, `unit`", "Every job should pass: `format`, `build`"),
    *("The slow ones pass: `TestRefund_V2Ledger`", "Login{Name: who, Password: pass}"),
    *("till.savedLoginCreds = &loginCreds{who, pass, origin}", "All pass: `make test:e2e all`"),
    "<!-- metadocs id=01K8 branch=fix-password files=auth/login2.py,Form22.tsx sum=e55c6341 -->",
    "<!-- metadocs tags=reset,password branch=Fix-ENT123 commits=1a2b3c4 -->\n\nUse OAuth2Flow99.",
    "<!-- metadocs branch=api-token files=src/Http2Client.ts commits=1a2b3c4d5e6f,6f5e4d3c2b1a -->",
    *(
        "branch=fix-password files=…",
        "branch=password commits=1a2b3c4d",
        "## Password\n\nRotate it.",
    ),
    *("## Reset a password\n\n`reset_v2()`", "Password:\nUsername:", "password:\n  minLength: 12"),
    *("password:\n  type: string\n  format: password", "- password\n- address2\n- email"),
    *("- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db2-main\n      key: pw",),
    *('variable "db_password" {\n  type = string\n}\nvariable "zone" {\n  default = "west1a"',),
    *("- name: DB_PASSWORD\n- name: REGION\n  value: europe1", 'os.getenv("DB_PASSWORD", "")'),
    *('<input type="password" name="login2" />', '<label for="password">Password</label>'),
    *('fields = ("password", "address", "phone")', 'password = getpass("Enter it: ")'),
    *('password = form.get("confirm")', "Use the --password flag to set it.", "PASSWORD_MIN=12"),
    *("You can set password rules there.", "The env password overrides it.", "DB_PASSWORD=$OTHER"),
    *("DB_PASSWORD=\nDB_HOST=db2.internal", "DB_PASSWORD=\nlocalhost", "USE_PASSWORD=false"),
    *("password = DEFAULT_VALUE", "password: required", "| password | string | required |"),
    *("| Name | Password |\n|---|---|\n| ann | in the vault |", "password: Optional[str] = None"),
    *("the password's length matters", "the password will be changing", "PASS: TestLogin2"),
    *("Fixed the token\n" + "0a1b" * 10 + " Add a test", "Token usage:\n\n12345 input"),
    *("AUTH_TYPE=federated", "AUTH=kerberos5", "keyboard: Model2024x", "first_pass = compile2"),
    *(
        'if kind == "password" or "token" in name:',
        'kind = "password" or "other"',
        "passes: 12of14",
    ),
    *("python3 is the password checker", "password: str | None = None", "## Password\n\nargon2id"),
    *('t("password", "Enter your password")', 'log.Info("bad password", "user", name)'),
    *("the password:\n\n```python3\nx = 1\n```", "credentials: user2/settings.json"),
    *("names = [\n  'db_password',\n  'db_port2',\n]", "DB_PASSWORD=\nURL=http://db2/a?b=1"),
    *("    return self.password\n\n    @property", 'NAME_PAT = r"[a-z0-9]+x2"'),
    *(
        "All login tests pass: `TestLogin_V2`",
        "The user tests now pass: TestUser22",
        "- Pass: `unit`",
    ),
    *("--db-password requires an argument", "Lint and tests pass:\n\n`TestRefund_V2Ledger`"),
    *("password = settings.DB_PASSWORD", "Passed: `TestToken_V2`", "password: Schema.string()"),
]
