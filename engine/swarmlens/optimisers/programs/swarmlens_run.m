% Runs one optimiser's .m file for swarmlens, and speaks the protocol of programs for it.
% Its arguments are the file's folder, the function's name and its number of results. Then comes one word for each of
% the function's arguments: lb, ub, dim, fobj or budget, or a value after "numbers:" or "text:".
1;  % This marks the file as a script, although it begins with a function.

function values = swarmlens_evaluate(points, dimension)
  % Return the value of a point, which may be a row or a column, or of each row of a matrix.
  if numel(points) == dimension
    points = reshape(points, 1, dimension);
  end
  values = zeros(size(points, 1), 1);
  for row = 1:size(points, 1)
    printf("\nevaluate%s\n", sprintf(" %.17g", real(points(row, :))));  % The optimiser may have left a line open.
    fflush(stdout);
    value = fscanf(stdin, "%f", 1);
    if isempty(value)  % The run is over.
      exit(0);
    end
    values(row) = value;
  end
end

function bounds = swarmlens_bounds(own, other)
  % Many files work only if the bounds are single numbers wherever they can be.
  bounds = own;
  if all(own == own(1)) && all(other == other(1))
    bounds = own(1);
  end
end

function swarmlens_report(results, dimension)
  % The order of the results varies, so they are told apart by their sizes. Where that is not enough, nothing is said.
  results = results(cellfun(@isnumeric, results));
  values = results(cellfun(@numel, results) == 1);
  positions = results(cellfun(@numel, results) == dimension);
  if numel(values) == 1 && numel(positions) == 1
    printf("\nresult%s\n", sprintf(" %.17g", real([values{1}; positions{1}(:)])));
  elseif numel(values) == 1
    printf("\nresult %.17g\n", real(values{1}));
  end
end

function swarmlens_main(words)
  crash_dumps_octave_core(false);
  sigterm_dumps_octave_core(false);
  sighup_dumps_octave_core(false);
  warning("off", "octave:get_input:invalid_utf8");
  warning("off", "Octave:shadowed-function");
  if ~isempty(pkg("list", "statistics"))
    pkg("load", "statistics");
  end
  addpath(words{1});

  header = fscanf(stdin, "%f", 3);
  dimension = header(1);
  low = fscanf(stdin, "%f", dimension)';
  high = fscanf(stdin, "%f", dimension)';
  for generator = {@rand, @randn, @rande, @randg, @randp}  % Each of Octave's generators has a state of its own.
    generator{1}("state", [header(3), double(func2str(generator{1}))]);
  end

  given = struct("dim", dimension, "budget", header(2));
  given.lb = swarmlens_bounds(low, high);
  given.ub = swarmlens_bounds(high, low);
  given.fobj = @(points) swarmlens_evaluate(points, dimension);
  inputs = words(4:end);
  for place = 1:numel(inputs)
    word = inputs{place};
    if strncmp(word, "numbers:", 8)
      inputs{place} = sscanf(word(9:end), "%f")';
    elseif strncmp(word, "text:", 5)
      inputs{place} = word(6:end);
    else
      inputs{place} = given.(word);
    end
  end

  results = cell(1, str2double(words{3}));
  [results{:}] = feval(words{2}, inputs{:});
  swarmlens_report(results, dimension);
end

try
  swarmlens_main(argv());
catch problem
  first_line = strtok(problem.message, "\n");  % It names the cause, and a message quotes only the last few lines.
  fprintf(stderr, "%s, line %d: %s\n", problem.stack(1).name, problem.stack(1).line, first_line);
  exit(1);
end
