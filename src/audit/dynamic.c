/* What a binary needs from other libraries, and what it offers them. */
#include "audit/binary.h"

enum { VERSION_INDEX_MASK = 0x7fff };

struct section {
	Elf_Data *data; /* NULL if the file has none */
	GElf_Shdr header;
};

struct reader {
	Elf *elf;
	struct binary *binary;
	const struct version *by_index[VERSION_INDEX_MASK + 1];
};

static struct section find_section(const struct reader *reader, uint32_t type)
{
	struct section section = {0};

	for (Elf_Scn *at = NULL; (at = elf_nextscn(reader->elf, at));) {
		if (!gelf_getshdr(at, &section.header) || section.header.sh_type != type)
			continue;
		section.data = elf_getdata(at, NULL);
		if (!section.data)
			reader->binary->damage = "a dynamic section cannot be read";
		break;
	}
	return section;
}

static const char *string_at(const struct reader *reader, const struct section *section,
			     uint64_t offset)
{
	const char *text = elf_strptr(reader->elf, section->header.sh_link, offset);

	if (!text)
		reader->binary->damage = "a name lies outside its string table";
	return text ? text_copy(text, strlen(text)) : "";
}

static void read_entries(const struct reader *reader)
{
	struct section section = find_section(reader, SHT_DYNAMIC);
	struct binary *binary = reader->binary;
	GElf_Dyn entry;

	binary->has_sections = section.data != NULL;
	for (int i = 0; gelf_getdyn(section.data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == DT_NEEDED)
			list_add(&binary->needed, string_at(reader, &section, entry.d_un.d_val));
		else if (entry.d_tag == DT_SONAME)
			binary->soname = string_at(reader, &section, entry.d_un.d_val);
		else if (entry.d_tag == DT_RPATH)
			binary->rpath = string_at(reader, &section, entry.d_un.d_val);
		else if (entry.d_tag == DT_RUNPATH)
			binary->runpath = string_at(reader, &section, entry.d_un.d_val);
		else if (entry.d_tag == DT_FLAGS_1)
			binary->is_pie = entry.d_un.d_val & DF_1_PIE;
	}
}

static void add_version(struct reader *reader, unsigned index, const struct version *version)
{
	list_add(&reader->binary->versions, version);
	reader->by_index[index & VERSION_INDEX_MASK] = version;
}

/* Version records are chained by offsets. -1 is the end of a chain, and libelf refuses it. */
static int step(int at, uint32_t distance)
{
	return distance && distance % 4 == 0 && distance < (uint32_t)(INT_MAX - at)
		       ? at + (int)distance
		       : -1;
}

static bool has_room(const struct reader *reader)
{
	return reader->binary->versions.count < VERSION_INDEX_MASK;
}

static void read_needed_versions(struct reader *reader)
{
	struct section section = find_section(reader, SHT_GNU_verneed);
	GElf_Verneed need;
	GElf_Vernaux item;

	for (int at = 0; gelf_getverneed(section.data, at, &need); at = step(at, need.vn_next))
		for (int aux = step(at, need.vn_aux);
		     has_room(reader) && gelf_getvernaux(section.data, aux, &item);
		     aux = step(aux, item.vna_next))
			add_version(reader, item.vna_other,
				    MAKE(struct version, string_at(reader, &section, item.vna_name),
					 string_at(reader, &section, need.vn_file),
					 item.vna_flags & VER_FLG_WEAK));
}

static void read_defined_versions(struct reader *reader)
{
	struct section section = find_section(reader, SHT_GNU_verdef);
	GElf_Verdef definition;
	GElf_Verdaux item;

	for (int at = 0; has_room(reader) && gelf_getverdef(section.data, at, &definition);
	     at = step(at, definition.vd_next))
		if (!(definition.vd_flags & VER_FLG_BASE) &&
		    gelf_getverdaux(section.data, step(at, definition.vd_aux), &item))
			add_version(reader, definition.vd_ndx,
				    MAKE(struct version,
					 .name = string_at(reader, &section, item.vda_name)));
}

static void read_symbols(const struct reader *reader)
{
	struct section section = find_section(reader, SHT_DYNSYM);
	Elf_Data *indexes = find_section(reader, SHT_GNU_versym).data;
	GElf_Sym entry;

	for (int i = 1; gelf_getsym(section.data, i, &entry); i++) {
		struct symbol *symbol = NEW(struct symbol);
		GElf_Versym index;

		if (GELF_ST_BIND(entry.st_info) == STB_LOCAL)
			continue;
		symbol->name = string_at(reader, &section, entry.st_name);
		if (gelf_getversym(indexes, i, &index))
			symbol->version = reader->by_index[index & VERSION_INDEX_MASK];
		symbol->is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK;
		list_add(entry.st_shndx == SHN_UNDEF ? &reader->binary->imports
						     : &reader->binary->exports,
			 symbol);
	}
}

static int compare_symbols(const void *a, const void *b)
{
	return strcmp((*(struct symbol *const *)a)->name, (*(struct symbol *const *)b)->name);
}

void binary_read_dynamic(Elf *elf, struct binary *binary)
{
	struct reader reader = {.elf = elf, .binary = binary};

	read_entries(&reader);
	read_needed_versions(&reader);
	read_defined_versions(&reader);
	read_symbols(&reader);
	list_sort(&binary->exports, compare_symbols);
}
