# One header of the standard library's is precompiled, and six files use it.
CXXFLAGS = -O2 -I. -Winvalid-pch -Werror
PARTS = $(foreach part,1 2 3 4 5 6,part$(part).o)

libparts.a: $(PARTS)
	$(AR) rc $@ $^
%.o: %.cpp all.h.gch
	$(CXX) $(CXXFLAGS) -include all.h -c $<
all.h.gch:
	printf '#include <%s>\n' algorithm functional iostream map memory regex string vector >all.h
	$(CXX) $(CXXFLAGS) -x c++-header all.h
$(PARTS:.o=.cpp): part%.cpp: ../cmake/part.cpp.in
	sed s/@PART@/$*/ $< >$@
