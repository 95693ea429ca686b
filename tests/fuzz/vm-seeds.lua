-- vm-seeds.lua FOLDER SCRIPT...: writes first inputs for vm.c. They are the scripts' paragraphs, and
-- each pair of neighbouring strings in them that looks like a subject and a pattern.
local count = 0
local function seed(text)
  count = count + 1
  assert(io.open(arg[1] .. "/" .. count, "wb")):write(text):close()
end

for i = 2, #arg do
  local script = assert(io.open(arg[i])):read "a"
  for paragraph in script:gmatch "(.-)\n\n" do seed("\0" .. paragraph) end
  for subject, pattern in script:gmatch '"([^"\n]*)"[^"\n]?[^"\n]?"([^"\n]*[%%%[*][^"\n]*)"' do
    seed(("\1%s\n%s\n%%1"):format(pattern, subject))
  end
end
