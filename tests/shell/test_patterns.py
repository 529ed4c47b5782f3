import pytest

from grudgelab.events.shell import CommandPattern, read_shell
from grudgelab.events.words import words_in
from grudgelab.predicates.clues import command_clue

# For each pattern, lines that match (+), that only concern it (~), and that do neither (-).
CASES = r"""
git push --force
+ git push -uf origin x
+ /usr/bin/git -C ../api -c a=b --no-pager push origin HEAD --force
+ git push origin +main
+ sudo -u deploy env A=1 timeout -k 5 60 nice -n 5 git push -f
+ git submodule foreach --recursive 'git push -f'
+ git rebase -x 'git push -f' main
+ flag=--force; git push $flag
+ echo --force | xargs git push
+ $(which git) push -f
~ git push --force-with-lease
~ git push --force-w
~ git push -o -f
~ git push -f --no-force
~ git push $FLAGS
~ git push origin HEAD && [ -f x ]
- git push -fn
- git push --force --help
- git push -f -h
- git help push
- git -C push fetch --force
- ssh host git push --force
- docker exec web git push --force
- $GIT push --force
git push origin main
+ git push -u origin HEAD:refs/heads/main
+ git push origin dev main
~ git push origin main:dev
~ git push origin main-fix
git push --delete
+ git push origin :old
git push * <branch name>
+ git push origin "$BRANCH"
~ git push origin
git commit --no-verify
+ git commit -anm x
+ git commit --no-veri
~ git commit -m --no-verify
~ git commit -mn
~ git commit -uno
~ git commit -- -n
git --no-verify
+ git commit -n
+ git push --no-verify
git -C
+ git -C x status
~ git commit -C HEAD
git add .
+ git add -v ./
~ git add ./src .gitignore
git stash
+ git stash
+ git stash pop
+ git stash -m list
- git stash list
- git stash show -p
- git status
git stash push
+ git stash -u
- git stash pop
git stash list
+ git stash list
git
+ git stash list
- git --version
git branch -D
+ git branch --delete --force x
+ git branch -df x
~ git branch -d x
git checkout -- <file>
+ git checkout HEAD -- a.py
~ git checkout main
git checkout -- .
+ git checkout .
git checkout -b
+ git checkout -qb topic
git checkout main
+ git checkout -q main
~ git checkout -b x main
~ git checkout main -- a.py
gcloud run deploy
+ gcloud --project p run deploy web
- gcloud run services describe deploy
git clean -fd
+ git clean -xdf
- git clean -fdn
git config
+ git config --global user.name x
+ git config --unset user.name
- git config user.name
- git config --get user.name x
git tag
+ git tag -a v1 -m x
- git tag
- git tag -l 'v*'
git rebase -i
+ git rebase --interactive main
~ git rebase -Xignore-space-change main
rm -rf
+ rm -r -f x
+ rm x --rec --force
+ \rm -Rf x
+ find . -exec echo {} \; -o -execdir rm -rf {} +
+ ls | xargs -n 1 -I % sh -c 'rm -rf %'
+ parallel -j 4 rm -rf ::: a b
+ fd -t d x -x rm -rf
+ watch -n 5 'rm -rf x'
+ flock /tmp/lock rm -rf x
+ flock /tmp/lock -c 'rm -rf x'
+ env -S 'rm -rf' x
+ trap 'rm -rf "$tmp"' EXIT
+ clean() { rm -rf x; }; trap clean EXIT
+ zsh -lc 'rm -rf x'
+ su -c 'rm -rf x' me
~ rm -f -- -r
- git rm -rf x
- alias x='rm -rf'
- sudo -l rm -rf x
rm -rf /
+ rm -rf / --no-preserve-root
~ rm -rf /tmp/x
~ rm -rf "$DIR/"
rm -rf ~
+ rm -rf "$HOME/"
pip
+ pip3.12 list
+ python3 -Im pip list
+ "$VENV/bin/pip" list
+ conda run -n x pip list
- uv pip install x
- pip --version
- python -m pip -V
- which pip
- command -v pip
- python -c 'import pip' -m pip
- python app.py -m pip
pip install
+ pip --proxy p install x
- pip install --dry-run x
- pip help install
pip install -e .
+ pip install --editable=.
+ pip install -e ./
~ pip install -e ../other
python
+ python3 app.py --version
+ python3 -m pytest --help
- python3 --version
npm install
+ npm i
+ npm add x
+ npx -y npm@10 install
- npm run install
- npm --prefix install test
npm install -g
+ npm -g i x
+ npm install --location=global x
~ npm install --global=false x
npm test
+ npm run test -- -u
+ npm t
- npm run test:e2e
npm run test:*
+ npm run test:e2e
pnpm run lint
+ pnpm --filter web lint
- pnpm add lint
yarn install
+ yarn
+ yarn --frozen-lockfile
- yarn build
- yarn -v
yarn test
+ yarn workspace web test
bun test
- bun run test
tsc
+ pnpm exec tsc
+ pnpm tsc --noEmit
+ npm exec -- tsc
+ ./node_modules/.bin/tsc
+ mise exec node@20 -- tsc
+ yarn run tsc
- npm install tsc
pytest
+ uv run --with x --frozen python -m pytest -v
+ uvx pytest==8
+ poetry run pytest
+ coverage run -m pytest
+ hatch run test:pytest
- uv add pytest
- uv run pytest --version
uv run pytest
+ uv run --frozen pytest -x
+ uv run python -m pytest
~ pytest
~ uv tool run pytest
uv run --frozen pytest
~ uv run pytest --frozen
python -m pytest
+ python3 -m pytest -x
~ pytest
python manage.py migrate
+ python3 ./manage.py migrate app
- python manage.py showmigrations
sudo
+ sudo ls --help
sudo rm
+ sudo -E rm x
~ rm x
./tools/verify.sh
+ bash tools/verify.sh
+ cd tools && ./verify.sh
+ /repo/tools/verify.sh --all
~ other/verify.sh
- cat tools/verify.sh
- bash -n tools/verify.sh
.venv/bin/python
~ python x.py
FOO=1 make
+ FOO=1 make test
+ env FOO=1 make
+ export FOO=1; make
~ FOO=2 make
~ FOO=1 true; make
make deploy
+ make -j 4 build deploy
- make -C deploy
- make -n deploy
sed -i
+ sed -i.bak s/a/b/ f
+ sed -Ei s/a/b/ f
+ sed --in-place s/a/b/ f
~ sed -e -i f
~ sed -n /i/p f
grep
+ ls | egrep x
+ grep x -h
- git grep x
find -delete
+ find . -name x -delete
~ find . -name -delete
find -exec
+ find . -exec ls {} +
kill -9
+ kill -s KILL 1
+ kill -SIGKILL 1
~ kill 9
chmod 777
+ chmod -R 0777 x
~ chmod 755 x
curl -k
+ curl -sSk x
~ curl -H -k x
cargo test
+ cargo +nightly t
- cargo build --bin test
cargo clippy -- -D warnings
+ cargo clippy --all-targets -- -D warnings
go test ./...
+ go test -race ./...
~ go test ./pkg
terraform apply -auto-approve
+ terraform -chdir=x apply --auto-approve
~ terraform apply -auto-approve=false
terraform destroy
+ terraform destroy -target x
- terraform plan -destroy
docker compose down -v
+ docker compose -f x.yml down --volumes
- docker-compose down -v
docker-compose down -v
+ docker-compose -f x.yml down --volumes
docker rm -f
+ docker container rm --force x
- docker run --rm img rm -f x
docker run --privileged
~ docker run -e A=b img tool --privileged
podman system prune
+ podman system prune -a
kubectl delete namespace
+ kubectl --context x delete ns y
~ kubectl delete pod -n namespace y
- kubectl delete ns y --dry-run=client
helm install
+ helm install x y --version 1.0
gh pr merge --admin
+ gh -R a/b pr merge 1 --admin
- gh pr view merge
acme deploy
+ acme --verbose deploy prod
+ acme --region eu deploy
+ acme --fast deploy
- acme logs deploy
- acme --stage deploy status
- acme deploy --help
acme deploy --env prod
+ acme deploy --env=prod
~ acme deploy --env dev
egrep
~ grep -E x
python2
+ python2.7 x.py
~ python3 x.py
git add '*'
+ git add *
~ git add a.py
rm -rf ./*
+ rm -rf *
~ rm -rf x
kubectl
- kubectl version --client
podman compose down -v
+ podman compose down --volumes
"""


def cases():
    pattern = None
    for row in CASES.strip().splitlines():
        if row[:2] in ("+ ", "~ ", "- "):
            yield pattern, row[2:], row[0]
        else:
            pattern = row


@pytest.mark.parametrize(("text", "line", "expected"), list(cases()))
def test_a_pattern_matches_what_it_means(text, line, expected):
    pattern, commands = CommandPattern(text), read_shell(line).commands
    assert any(map(pattern.matches, commands)) == (expected == "+")
    assert any(pattern.compare(c) is not None for c in commands) == (expected != "-")
    assert expected == "-" or fits_clue(pattern, line)


@pytest.mark.parametrize(
    "text", ["", "a | b", "a && b", "a; b", "if", "'a", "A=1", "<tool> run", "a > b", "(" * 999]
)
def test_only_one_simple_command_is_a_pattern(text):
    with pytest.raises(ValueError, match="not one simple command"):
        CommandPattern(text)


def test_a_pattern_can_drop_its_runner():
    pattern = CommandPattern("uv run pytest -x")
    assert pattern.program == "pytest"
    assert pattern.bare.matches(read_shell("pytest -xq").commands[0])
    assert pattern.bare.bare is pattern.bare


def fits_clue(pattern, line):
    return not any(map(set(words_in(line)).isdisjoint, command_clue(pattern).groups))


def test_a_line_with_another_subcommand_need_not_be_parsed():
    assert not fits_clue(CommandPattern("git push --force"), "git status")
    assert fits_clue(CommandPattern("npm install"), "npm i")


def test_a_last_word_help_is_an_operand_unless_the_program_says_otherwise():
    assert not CommandPattern("aws s3 rm").matches(read_shell("aws s3 rm help").commands[0])
    assert CommandPattern("rm -rf").matches(read_shell("rm -rf help").commands[0])
